# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for fraglab. It asks the program, so that it cannot lag behind it.

_fraglab() {
	local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} help words=
	COMPREPLY=()
	program=${program/#\~\//$HOME/}
	if ((COMP_CWORD == 1)); then
		words="--help --version $("$program" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\) .*/\1/p')"
	else
		help=$("$program" "$command" --help 2>/dev/null)
		if [[ $word == -* ]]; then
			words=$(grep -o '^  -[^ ]*' <<<"$help" | grep -o -- '--[a-z][a-z-]*')
		elif [[ $previous == --variant ]]; then
			words='stock patched against atomic nofs'
		elif [[ $previous == -* ]] && grep -q -- "^  \(-.,\)\?$previous [A-Z]" <<<"$help"; then
			words=$(sed -n "s/^  $previous [A-Z]*:{\([^}]*\)}.*/\1/p" <<<"$help" | tr , ' ')
		elif [[ $command =~ ^(run|check|shell|bisect)$ ]]; then
			words=$("$program" list | cut -d ' ' -f 1)
		elif [[ $command == nightly ]]; then
			words='nightly smoke'
		fi
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# With nothing to offer, bash completes file names.
complete -o default -F _fraglab fraglab
