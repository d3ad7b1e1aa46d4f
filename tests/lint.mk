# `make lint` runs every linter; `make tidy/core/rows.c` runs clang-tidy on one file.

sources = $(sort $(shell find core server tests examples docs deploy -name '$(1)' 2>/dev/null))
TIDY := $(addprefix tidy/,$(call sources,*.c))
PYTHON_SOURCE := $(filter-out tests/api/% tests/console/% tests/deploy/%,$(call sources,*.py))

.PHONY: lint format lint-format lint-python lint-shell $(TIDY)
lint: lint-format lint-python lint-shell $(TIDY)

format:
	clang-format -i $(call sources,*.[ch])

lint-format:
	@clang-format --dry-run --Werror $(call sources,*.[ch])

$(TIDY): tidy/%: %
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) $(call isa_flags,$<) -fno-caret-diagnostics \
	    $(if $(filter %_neon.c,$<),--target=aarch64-linux-gnu)

lint-python:
	@$(PYTHON) -m flake8 --max-line-length 100 $(call sources,*.py)
	for folder in $(sort $(dir $(PYTHON_SOURCE))); do \
	    $(PYTHON) -m mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy \
	        $$folder*.py || exit 1; \
	done

lint-shell:
	shellcheck .ci/run $(call sources,*.sh)
