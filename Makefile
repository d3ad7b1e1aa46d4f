# Builds engramd and libengram. The other targets live beside what they work on, in the *.mk files
# included below.
#
#   make deps                 installs Debian's or Ubuntu's packages, and then makes any other goals
#   make                      build/engramd
#   make SANITIZE=address     build/address/engramd, with ASan and UBSan
#   make SANITIZE=thread      build/thread/engramd, with TSan
#   make WERROR=1             warnings are errors

VERSION := 0.3.0
BUILD ?= build$(if $(SANITIZE),/$(SANITIZE))
PYTHON ?= /usr/bin/python3
MAKEFLAGS += --no-builtin-rules $(if $(filter 0,$(MAKELEVEL)),--jobs=$(shell nproc))

BUILD_PACKAGES := gcc libc6-dev xxd python3-yaml libmicrohttpd-dev libgnutls28-dev libjansson-dev \
                  libsqlite3-dev libpng-dev libjpeg-dev libexif-dev libarchive-dev \
                  nettle-dev libunistring-dev zlib1g-dev \
                  libcsv-dev libyaml-dev libexpat1-dev libwebp-dev libtiff-dev \
                  libgif-dev libseccomp-dev
CONVERTER_PACKAGES ?= ffmpeg librsvg2-bin
DEMO_PACKAGES := curl jq
TEST_PACKAGES := libcmocka-dev python3-pytest python3-pytest-xdist python3-numpy \
                 python3-pil python3-jsonschema python3-hypothesis openssl
AFTER_DEPS := $(filter-out deps,$(MAKECMDGOALS))
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

# The rules depend on the compiler, so after installing it make starts afresh.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.PHONY: deps $(AFTER_DEPS)
deps:
	$(AS_ROOT) apt-get update -q
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends \
	    $(BUILD_PACKAGES) $(CONVERTER_PACKAGES) $(DEMO_PACKAGES) \
	    $(if $(filter deb,$(AFTER_DEPS)),dpkg-dev) \
	    $(if $(filter-out all run demo install deb,$(or $(AFTER_DEPS),test)),$(TEST_PACKAGES))
	$(if $(AFTER_DEPS),@$(MAKE) --no-print-directory $(AFTER_DEPS))
$(AFTER_DEPS): deps
	@:
else

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
# A new library may deprecate a call for which the oldest that we support has no replacement.
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
            -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror -Wno-error=deprecated-declarations)
SANITIZE_address := -fsanitize=address,undefined -fno-sanitize-recover=all -U_FORTIFY_SOURCE
SANITIZE_thread := -fsanitize=thread -U_FORTIFY_SOURCE
# Without -ffp-contract=off a CPU with fused multiply-add would round differently.
LANGUAGE := -std=c11 -D_GNU_SOURCE -DENGRAM_VERSION='"$(VERSION)"' -ffp-contract=off \
            -fno-math-errno -pthread -I. -Icore/include
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE_$(SANITIZE)) -fPIC \
          -fno-semantic-interposition
LINK = $(CC) -pthread $(CFLAGS) $(SANITIZE_$(SANITIZE)) -Wl,--as-needed,-z,relro,-z,now $(LDFLAGS)

CORE_LIBS := -lm
SERVER_LIBS := -lmicrohttpd -ljansson -lsqlite3 -lpng -ljpeg -lexif -larchive -lnettle \
               -lgnutls -lunistring -lz -lcsv -lyaml -lexpat -lwebp -lwebpdemux -ltiff \
               -lgif -lseccomp $(CORE_LIBS)

# Only a file named for a kernel set may use its instructions, so one binary runs on any CPU.
ISA_avx2 := -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
ISA_avx512 := $(ISA_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vnni \
              -mavx512vpopcntdq
isa_flags = $(ISA_$(lastword $(subst _, ,$(basename $(1)))))
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
FOREIGN := $(if $(filter x86_64,$(ARCH)),,%_avx2.c %_avx512.c) \
           $(if $(filter aarch64,$(ARCH)),,%_neon.c)

CORE_SOURCES := $(filter-out $(FOREIGN),$(sort $(shell find core -name '*.c')))
SERVER_SOURCES := $(filter-out server/main.c,$(sort $(shell find server -name '*.c')))
EMBEDDED := $(sort $(wildcard openapi.yaml migrations/*.sql examples/signs/*.png examples/frame.jpg \
              examples/road/*.txt examples/road/*/* examples/drive/* \
              $(foreach type,html css js svg,server/console/*.$(type) server/console/*/*.$(type))))

.PHONY: all run clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/engramd

run: $(BUILD)/engramd
	$(BUILD)/engramd

clean:
	rm -rf $(BUILD)

# ASan checks these loops in the unit tests. In the daemon it would slow each fit several times.
UNCHECKED_address := $(patsubst %,$(BUILD)/unchecked/core/%.o,detect/boost views/camera views/lay \
                       views/scene)

$(BUILD)/engramd: $(BUILD)/server/main.o $(UNCHECKED_$(SANITIZE)) $(BUILD)/libserver.a $(BUILD)/libengram.a
	@echo "  LD $@"
	@$(LINK) -o $@ $^ $(SERVER_LIBS)

$(BUILD)/libengram.a: $(CORE_SOURCES:%.c=$(BUILD)/%.o)
$(BUILD)/libserver.a: $(SERVER_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded_files.o
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcs $@ $^

# These loops only compute on their caller's memory, and TSan would slow a photo fit thirty times.
$(BUILD)/core/kernels/scan_%.o $(BUILD)/core/kernels/vision_%.o \
$(patsubst %,$(BUILD)/core/%.o,detect/boost photo/algebra photo/encoder) \
$(patsubst %,$(BUILD)/core/views/%.o,camera lay scene): \
    SANITIZE_thread :=
# ASan checks the same loops in the scalar set, which the unit tests run.
$(BUILD)/core/kernels/scan_avx%.o $(BUILD)/core/kernels/vision_avx%.o: SANITIZE_address :=

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) $(call isa_flags,$<) -MMD -MP -c -o $@ $<

$(BUILD)/unchecked/%.o: SANITIZE_address :=
$(BUILD)/unchecked/%.o: %.c $(BUILD)/%.o
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

# The console reads the spec as JSON.
$(BUILD)/server/console/openapi.json: openapi.yaml
	@mkdir -p $(@D)
	@$(PYTHON) -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin.buffer), sys.stdout)' <$< >$@

# A generated file is embedded under its path within $(BUILD).
$(BUILD)/embedded_files.o: server/base/embed.sh $(EMBEDDED) $(BUILD)/server/console/openapi.json
	@sh $^ >$(@:.o=.c) && sed -i 's|^{"$(BUILD)/|{"|' $(@:.o=.c)
	@$(COMPILE) -c -o $@ $(@:.o=.c)

include $(wildcard tests/*.mk tests/*/*.mk deploy/*.mk docs/*/*.mk examples/*.mk)
-include $(shell find $(BUILD)/core $(BUILD)/server $(BUILD)/tests -name '*.d' 2>/dev/null)

endif
