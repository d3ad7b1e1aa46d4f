# `make bench-survey DATA=DIR` measures the survey through the daemon: see docs/survey.md.
#
#   SECTIONS='real speed'    only some of: real made-up speed hour
#   TAUGHT=pictograms        what of DATA to teach, in place of drawings/gtsrb

.PHONY: bench-survey
bench-survey: $(BUILD)/engramd
	$(if $(DATA),,$(error give DATA=DIR, the folder that holds drives and drawings))
	@PYTHONPATH=examples $(PYTHON) -B tests/bench/survey.py --build $(BUILD) --data '$(DATA)' \
	    $(addprefix --section ,$(SECTIONS)) $(addprefix --taught ,$(TAUGHT))
