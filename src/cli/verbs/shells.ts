// Each script asks `serin __complete -- WORDS` for lines of `candidate<tab>description`, and offers files if there are none.

const bash = `_serin() {
  local IFS=$'\\n'
  COMPREPLY=($("\${COMP_WORDS[0]}" __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _serin serin kubectl-serin
`;

const zsh = `#compdef serin kubectl-serin
_serin() {
  local -a found
  found=(\${(f)"$("\${words[1]}" __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found//$'\\t'/:}")
  if [[ -n $found ]]; then _describe serin found; else _files; fi
}
if [[ \${funcstack[1]} == _serin ]]; then _serin "$@"; else compdef _serin serin kubectl-serin; fi
`;

const fish = `function __serin
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($words[1] __complete -- $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c serin -c kubectl-serin -f -a '(__serin)'
`;

// Before 7.3 PowerShell drops an empty argument, so a space stands for the word that has not been begun.
const powershell = `Register-ArgumentCompleter -Native -CommandName serin, kubectl-serin -ScriptBlock {
    param($current, $command, $cursor)
    $program, $words = $command.CommandElements | Where-Object { $_.Extent.StartOffset -lt $cursor } | ForEach-Object { "$_" }
    $words = @('__complete', '--') + @($words | Where-Object { $_ })
    if (-not $current) { $words += ' ' }
    & $program @words 2>$null | ForEach-Object {
        $word, $description = $_ -split "\`t"
        [System.Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', "$description ")
    }
}
`;

export const SCRIPTS: Record<'bash' | 'zsh' | 'fish' | 'powershell', string> = { bash, zsh, fish, powershell };
