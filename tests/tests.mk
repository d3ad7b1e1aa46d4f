# The black-box tests in tests/api, which drive the real daemon.
#
#   make test                      the unit tests, and then these
#   make test-api TESTS='-k art1'  these alone; TESTS goes to pytest, and --slow adds the long ones
#   make check-data DATA=DIR       measures on the pictograms, PngSuite, the EXIF set, Zoo and Iris
#   make lint-spec                 validates openapi.yaml; needs openapi-spec-validator

PYTEST = ENGRAMD=$(abspath $(BUILD)/engramd) SANITIZE=$(SANITIZE) OPENBLAS_NUM_THREADS=1 \
         $(PYTHON) -m pytest -q tests/api

SPEC_VALIDATOR ?= openapi-spec-validator

.PHONY: test test-api check-data lint-spec

test: unit $(BUILD)/engramd
	@$(MAKE) --no-print-directory test-api

test-api: $(BUILD)/engramd
	$(PYTEST) --numprocesses 2 $(TESTS)

check-data: $(BUILD)/engramd
	$(if $(DATA),,$(error name the folder of the data, as in make check-data DATA=DIR))
	$(PYTEST) -m data --data=$(DATA) --capture=no $(TESTS)

lint-spec:
	$(SPEC_VALIDATOR) --schema 3.1 openapi.yaml
