# `make bench-signs DATA=DIR` measures the photo kind through the daemon, for docs/photo.md.
#
#   GTSRB=DIR               holds Train, Test, Test.csv; adds full_drawings corrections full teaching
#   SECTIONS='few damage'   only some of those, or of: drawings emblems unknown streets few rare
#                           damage labels
#   VALIDATE=1              asks about held-out training tracks and frames: use this to tune

.PHONY: bench-signs
bench-signs: $(BUILD)/engramd $(BUILD)/libbench.so
	$(if $(DATA),,$(error name the folder of the data, as in make bench-signs DATA=DIR))
	@$(BENCH) tests/bench/signs.py --build $(BUILD) --data '$(DATA)' $(if $(VALIDATE),--validate) \
	    $(if $(GTSRB),--gtsrb '$(GTSRB)') $(addprefix --section ,$(SECTIONS))
