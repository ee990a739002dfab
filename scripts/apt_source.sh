#!/bin/sh
# apt_source.sh PACKAGE downloads the upstream archive of a Debian source package into the current folder.
#
# It needs no root and no deb-src entries: apt gets private lists, derived from the machine's binary sources, and
# checks their signatures as usual. Nothing outside the current folder changes.
set -eu

package=$1
list='' parts=''
eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"

mkdir -p parts lists/partial cache
index=0
for file in "$list" "$parts"*.list "$parts"*.sources; do
  [ -r "$file" ] || continue
  index=$((index + 1))
  case $file in
    *.sources) sed -E 's/^Types:.*/Types: deb-src/' "$file" >"parts/$index.sources" ;;
    *) sed -En 's/^[[:space:]]*deb[[:space:]]/deb-src /p' "$file" >"parts/$index.list" ;;
  esac
done

cat >apt.conf <<END
Dir::Etc::sourcelist "/dev/null";
Dir::Etc::sourceparts "$PWD/parts";
Dir::State::lists "$PWD/lists";
Dir::Cache "$PWD/cache";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END

# Many third-party repositories publish no sources. If Debian's own failed, the next command says so.
apt-get -c apt.conf update || true
apt-get -c apt.conf source --download-only --tar-only "$package"
