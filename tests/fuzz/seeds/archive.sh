# shellcheck shell=bash

mkdir package
echo 'int one(void) { return 1; }' | gcc -x c -c - -o package/one.o
echo text >package/a.txt
ln -s a.txt package/link
zip -qry deflated.zip package
zip -qr0 stored.zip package
tar cf plain.tar package
tar czf gzip.tar.gz package
rm -r package
