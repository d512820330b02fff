# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian packages: installed on this machine, or only unpacked, through an apt
# state of our own that needs no root and leaves the machine's alone.

# shellcheck source=/dev/null
CODENAME=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")
APT_STATE=$CACHE/apt-$CODENAME
APT_LISTS_FRESH_MINUTES=360

# Debian 12 has perf 6.12, QEMU 10.0 and its meson only as backports.
BACKPORTS=
[[ $CODENAME == bookworm ]] && BACKPORTS=bookworm-backports

is_supported_debian()
{
	[[ $CODENAME == bookworm || $CODENAME == trixie ]]
}

# need_packages NAME...: install those that this machine lacks.
need_packages()
{
	local missing sudo=()

	is_supported_debian || die "the lab needs Debian 12 or 13; 'make tools' does not"
	mapfile -t missing < <(
		comm -23 <(printf '%s\n' "$@" | sort -u) \
			<(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
				sed -n 's/^installed //p' | sort -u)
	)
	((${#missing[@]})) || return 0

	if ((EUID)); then
		say "root is needed to install: ${missing[*]}"
		sudo -v || die "run as root: apt-get install ${missing[*]}"
		sudo=(sudo)
	fi
	mkdir -p "$CACHE"
	step "installing ${missing[*]}" "$CACHE/install.log" install_packages "${missing[@]}"
}

install_packages()
{
	local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get
		-o DPkg::Lock::Timeout=300)

	# One broken third-party source must not stop us; the install is the judge.
	"${apt[@]}" update || true
	"${sudo[@]}" dpkg --configure --pending
	"${apt[@]}" install -y --no-install-recommends "$@"
}

# debian_mirror SUITE-PATTERN: where this machine gets such a suite from.
debian_mirror()
{
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' \
		'Created-By: Packages' 'Component: main' |
		awk -v suite="^($CODENAME|(old)*stable)$1\$" '
			$2 ~ suite { if (!any) any = $1; if (!best && $1 ~ /debian[^\/]*\/?$/) best = $1 }
			END { print best ? best : any }'
}

write_apt_sources()
{
	local key='signed-by=/usr/share/keyrings/debian-archive-keyring.gpg'
	local mirror security suite

	mirror=$(debian_mirror '')
	security=$(debian_mirror -security)
	[[ $mirror ]] || die "apt's sources name no Debian mirror for $CODENAME"
	for suite in "$CODENAME" $BACKPORTS; do
		echo "deb [$key] $mirror $suite main"
	done
	echo "deb-src [$key] $mirror ${BACKPORTS:-$CODENAME} main"
	if [[ $security ]]; then
		echo "deb [$key] $security $CODENAME-security main"
	fi
}

# The machine's own settings, such as a proxy, apply; its hooks do not.
write_apt_config()
{
	cat <<-EOF
		#clear APT::Update;
		#clear DPkg;
		#clear APT::Architectures;
		APT::Architectures { "arm64"; "$(dpkg --print-architecture)"; };
		APT::Default-Release "";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Debug::NoLocking "true";
		Dir::Cache "$APT_STATE/cache";
		Dir::Cache::pkgcache "";
		Dir::Cache::srcpkgcache "";
		Dir::Etc::Preferences "/dev/null";
		Dir::Etc::PreferencesParts "$APT_STATE/empty";
		Dir::Etc::SourceList "$APT_STATE/sources.list";
		Dir::Etc::SourceParts "$APT_STATE/empty";
		Dir::State "$APT_STATE";
		Dir::State::Lists "$APT_STATE/lists";
		Dir::State::status "/dev/null";
	EOF
}

# private_apt apt-get|apt-cache ARGUMENT...
private_apt()
{
	mkdir -p "$APT_STATE"/{empty,lists/partial,cache/archives/partial}
	(
		flock 8
		[[ $(find "$APT_STATE" -maxdepth 1 -name updated \
			-mmin "-$APT_LISTS_FRESH_MINUTES") ]] && exit
		write_apt_sources >"$APT_STATE/sources.list" &&
			write_apt_config >"$APT_STATE/apt.conf" &&
			apt-get -c "$APT_STATE/apt.conf" update --error-on=any >&2 &&
			touch "$APT_STATE/updated"
	) 8>"$APT_STATE/.lock" || return
	"$1" -c "$APT_STATE/apt.conf" "${@:2}"
}

# extract_debs FOLDER DEB...: unpack into a tree with a merged /usr.
extract_debs()
{
	local folder=$1 name link

	shift
	for name in bin sbin lib; do
		mkdir -p "$folder/usr/$name"
		ln -sfn "usr/$name" "$folder/$name"
	done
	for name; do
		dpkg-deb --fsys-tarfile "$name" |
			tar -x -C "$folder" --keep-directory-symlink --no-same-owner \
				--exclude ./usr/share/doc --exclude ./usr/share/man \
				--exclude ./usr/share/locale
	done
	# Absolute links would lead out of the tree, to this machine's files.
	find "$folder" -type l -lname '/*' | while read -r link; do
		ln -sfn "$(realpath -ms --relative-to="$(dirname "$link")" \
			"$folder$(readlink "$link")")" "$link"
	done
}

# unpack_packages FOLDER NAME...: these packages alone.
unpack_packages()
{
	local folder=$1

	shift
	rm -rf "$folder.debs"
	mkdir "$folder.debs"
	(cd "$folder.debs" && private_apt apt-get download "$@")
	extract_debs "$folder" "$folder.debs"/*.deb
	rm -r "$folder.debs"
}

# unpack_arm64_system FOLDER NAME...: these packages and all that they need.
unpack_arm64_system()
{
	local folder=$1

	shift
	rm -rf "$folder.debs"
	mkdir -p "$folder.debs/partial"
	private_apt apt-get install -y --download-only -o APT::Architecture=arm64 \
		-o Dir::Cache::Archives="$(realpath "$folder.debs")" "$@"
	extract_debs "$folder" "$folder.debs"/*.deb
	rm -r "$folder.debs"
}
