# `make figures` drives a daemon and draws the figures of docs/models.md.

.PHONY: figures
figures: $(BUILD)/engramd
	$(PYTHON) tests/bench/figures.py $< docs/images
