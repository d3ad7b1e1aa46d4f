# The tests of deploy/ and the Dockerfile. They run as root, on Debian, with micromamba.
#
#   make deps-deploy               installs what they need besides `make deps`, and starts no service
#   make test-deploy               runs them; TESTS goes to pytest

DEPLOY_PACKAGES := buildah mmdebstrap dpkg-dev git openssl sqlite3 pkgconf systemd
# Installing these would start their servers, so they are only unpacked.
DEPLOY_UNPACKED := nginx prometheus
DEPLOY_CONDA := litestream=0.5.10 docker-compose kubernetes-client kubernetes-server etcd
DEPLOY_TOOLS ?= $(abspath build/deploy/tools)

.PHONY: deps-deploy test-deploy

deps-deploy:
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends \
	    $(DEPLOY_PACKAGES)
	micromamba create -q -y -p $(DEPLOY_TOOLS) -c conda-forge $(DEPLOY_CONDA)
	cd $(DEPLOY_TOOLS) && apt-get download -q $(DEPLOY_UNPACKED) && \
	    for package in *.deb; do dpkg-deb --extract $$package . && rm $$package || exit 1; done

test-deploy: deb
	PATH="$(DEPLOY_TOOLS)/bin:$(DEPLOY_TOOLS)/usr/bin:$(DEPLOY_TOOLS)/usr/sbin:$$PATH" \
	    ENGRAMD=$(abspath $(BUILD)/engramd) OPENBLAS_NUM_THREADS=1 \
	    $(PYTHON) -m pytest -q tests/deploy --numprocesses 2 --dist loadgroup $(TESTS)
