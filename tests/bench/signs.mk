# `make bench-signs GTSRB=DIR` measures the photo kind through the daemon: see docs/pipeline.md.
#
#   SCENERY=DIR            photographs that show no sign, for the section `unknown`
#   SECTIONS='few full'    only some of: few pictograms unknown full

SCENERY ?= $(wildcard $(DATA)/exif)

.PHONY: bench-signs
bench-signs: $(BUILD)/engramd $(BUILD)/libbench.so
	$(if $(GTSRB),,$(error give GTSRB=DIR, the folder that holds Train, Test, Meta and Test.csv))
	@$(PYTHON) tests/bench/signs.py --build $(BUILD) --gtsrb '$(GTSRB)' \
	    $(if $(SCENERY),--scenery '$(SCENERY)') $(addprefix --section ,$(SECTIONS))
