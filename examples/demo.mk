# `make demo` runs the examples against a daemon of its own.

.PHONY: demo
demo: $(BUILD)/engramd
	@bash examples/demo.sh $< $(BUILD)/demo
