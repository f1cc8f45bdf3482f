# shellcheck shell=bash
# One small file of each container.

kernel=$(dirname "$0")/../../fixtures/bare_kernel.hip
hip() {
  /usr/lib/llvm-19/bin/clang++ -x hip -nogpulib -nogpuinc -fPIC -DKERNEL=fill -c "$kernel" \
    --offload-arch=gfx90a:xnack- "$@"
}

hip -o plain.o
hip --offload-arch=gfx942 --offload-compress -o compressed.o
hip -fgpu-rdc -o rdc.o
hip -fgpu-rdc --offload-new-driver -o offloading.o
hip --cuda-device-only -o plain.co
hip --cuda-device-only --offload-compress -o compressed.co
hip --cuda-device-only --no-gpu-bundle-output -o bare.hsaco
ar rc static.a compressed.o rdc.o
ld -shared -z max-page-size=4096 compressed.o -o library.so
objcopy --dump-section .llvm.offloading=offloading.bin offloading.o

# Version 1 has no total size, so its header is version 2's less that field.
{ printf 'CCOB\1\0' && tail -c +7 compressed.co | head -c 2 && tail -c +13 compressed.co; } >version-1.co
printf '\x50\xed\x55\xba\1\0\x10\0\x40\0\0\0\0\0\0\0\2\0\1\1\x40\0\0\0%056d' 0 | tr 0 '\0' >nvidia.fatbin
printf 'KPAK\1\0\0\0\x10\0\0\0\0\0\0\0\x83\xaeformat_version\1\xabzstd_offset\4\xa3toc\x81\xa3a#0\x81\xa6gfx942\x81\xa7ordinal\0' \
  >archive.kpack
printf '\x82\xabkernel_name\xa1a\xb2kpack_search_paths\x91\xa7a.kpack' >reference.bin
objcopy --add-section .rocm_kpack_ref=reference.bin compressed.o split.o
