# Installing and packaging; docs/install.md describes the results.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define RS_VERSION "\(.*\)"/\1/p' src/base/version.h)
MACHINES := x86_64 aarch64
SYSROOTS := build/sysroots
STATIC_LIBRARIES := archive event sqlite3 zstd lzma lz4 bz2 z
# CI names its own machine here: it tests that machine's optimised code anyway, and only the packaging is new.
UNOPTIMISED ?=
PORTABLE := $(MACHINES:%=portable-%)

.PHONY: install uninstall sysroots portable $(PORTABLE) dist

install: all
	@packaging/stage '$(DESTDIR)$(PREFIX)' $(BINARY) $(BINARY) $(PLUGINS) $(if $(PLUGINS),$(PROGRAMS))
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/ringside"

uninstall:
	@packaging/stage --remove '$(DESTDIR)$(PREFIX)'

dist:
	@scripts/install-packages build page dist
	@$(SUBMAKE) portable
	@packaging/make-packages $(VERSION) $(MACHINES)

sysroots: $(SYSROOTS)/fetched
$(SYSROOTS)/fetched: packaging/fetch-sysroots
	@$< $(SYSROOTS)

# Headers and start-up files come from the sysroot alone: Debian's cross compiler would prefer its own.
$(PORTABLE): GLIBC = $(SYSROOTS)/$*/glibc
$(PORTABLE): STATIC = $(SYSROOTS)/$*/libraries/usr
$(PORTABLE): PORTABLE_CC = $*-linux-gnu-gcc --sysroot=$(GLIBC) -B$(GLIBC)/usr/lib64 -L$(GLIBC)/usr/lib64 -nostdinc \
	$(addprefix -isystem ,$(shell $*-linux-gnu-gcc -print-file-name=include) $(STATIC)/include $(GLIBC)/usr/include)

portable: $(PORTABLE)
$(PORTABLE): portable-%: $(SYSROOTS)/fetched build/page/app.js
	@test -s build/page/app.js || { echo "Packages always hold the page, which could not be built." >&2; false; }
	@$(MAKE) --no-print-directory ringside BUILD=build/portable/$* BINARY=build/portable/$*/ringside \
		CC='$(PORTABLE_CC)' ISAL= CPPFLAGS= \
		$(if $(filter $*,$(UNOPTIMISED)),CFLAGS='-O0 -pipe' LTO=,CFLAGS='-O2 -ffp-contract=off') \
		LDFLAGS='-s -Wl,-z,relro,-z,now' EXTRA_SOURCES=packaging/stand_ins.c \
		LIBRARIES='-L$(STATIC)/lib/$*-linux-gnu $(STATIC_LIBRARIES:%=-l:lib%.a) -pthread -ldl -lm'
