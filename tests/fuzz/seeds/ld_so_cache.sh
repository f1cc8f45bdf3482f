# shellcheck shell=bash

mkdir -p root/lib root/etc
echo 'int one(void) { return 1; }' | gcc -x c -shared - -Wl,-soname=libc.so.6 -o root/lib/libc.so.6
for format in new compat; do
  /sbin/ldconfig -r root -c "$format"
  mv root/etc/ld.so.cache "$format.cache"
done
rm -r root
