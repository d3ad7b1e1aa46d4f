# Fuzzing. Each tests/fuzz/NAME_fuzz.c is one libFuzzer program, built with clang, ASan and UBSan.
#
#   make fuzz FUZZ_SECONDS=300     every target, each for that long
#   make fuzz/multipart            one target
#
# A target starts from what make_seeds.py writes for it and from any files in tests/fuzz/seeds/NAME,
# and uses NAME.dict if there is one. Its corpus, log and findings stay in build/fuzz.

FUZZ_SECONDS ?= 10
FUZZ_BUILD := build/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(sort $(wildcard tests/fuzz/*_fuzz.c)))
FUZZ_RUNS := $(addprefix fuzz/,$(FUZZ_NAMES))

.PHONY: fuzz fuzz-programs $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

fuzz-programs:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=address \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(FUZZ_NAMES:%=$(FUZZ_BUILD)/%_fuzz)
	@$(PYTHON) tests/fuzz/make_seeds.py $(FUZZ_BUILD)/corpus

$(FUZZ_RUNS): fuzz/%: fuzz-programs
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	@$(FUZZ_BUILD)/$*_fuzz -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -artifact_prefix=$(FUZZ_BUILD)/$*- $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	    $(FUZZ_BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*) > $(FUZZ_BUILD)/$*.log 2>&1 \
	    || { tail -n 60 $(FUZZ_BUILD)/$*.log; exit 1; }
	@echo "  $@: $$(tail -n 1 $(FUZZ_BUILD)/$*.log)"

$(BUILD)/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/libserver.a $(BUILD)/libengram.a
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(SERVER_LIBS)
