# `make bench-frames DATA=DIR` measures the detector through the daemon: see docs/pipeline.md.
#
#   VOC=DIR                a Pascal VOC set, for the section `voc`
#   SECTIONS='drawings us' only some of: drawings backgrounds catalogue thousand german corrections
#                          frames unmarked us voc

.PHONY: bench-frames
bench-frames: $(BUILD)/engramd
	$(if $(DATA),,$(error give DATA=DIR, the folder that holds the public data))
	@$(PYTHON) tests/bench/frames.py --build $(BUILD) --data '$(DATA)' $(if $(VOC),--voc '$(VOC)') \
	    $(addprefix --section ,$(SECTIONS))
