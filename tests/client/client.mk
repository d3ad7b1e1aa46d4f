# A client generated from openapi.yaml, used against the real daemon. Needs Node and npm.
#
#   make test-client

CLIENT_TOOLS := $(BUILD)/client-tools

.PHONY: test-client

test-client: $(BUILD)/engramd $(CLIENT_TOOLS)/installed
	cp openapi.yaml tests/client/use.ts $(CLIENT_TOOLS)
	cd $(CLIENT_TOOLS) && node_modules/.bin/openapi-ts --silent -i ./openapi.yaml -o generated && \
	    node_modules/.bin/tsc --strict --skipLibCheck --target es2022 --module commonjs use.ts
	GENERATED_CLIENT=$(abspath $(CLIENT_TOOLS)/use.js) $(PYTEST)/test_generated_client.py

$(CLIENT_TOOLS)/installed: $(wildcard tests/client/package*.json)
	mkdir -p $(@D)
	cp $^ $(@D)
	npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund
	touch $@
