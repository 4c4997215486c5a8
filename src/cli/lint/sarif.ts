// SARIF 2.1.0, which code scanning services read: https://docs.oasis-open.org/sarif/sarif/v2.1.0/sarif-v2.1.0.html
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Finding, RULES } from '../../lint/rules.ts';

export function sarifOf(findings: readonly Finding[], version: string | undefined): object {
  const rules = Object.entries(RULES).map(([id, [level, text]]) => ({
    id,
    shortDescription: { text: asPlainText(text.replace(/(?<=\.) .*/, '')) },
    fullDescription: { text: asPlainText(text) },
    defaultConfiguration: { level },
  }));
  const results = findings.map(({ file, line, column, severity, rule, message }) => ({
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: severity,
    message: { text: asPlainText(message) },
    locations: [
      {
        physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line, startColumn: column } },
      },
    ],
  }));
  return {
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'serin', version, rules } }, columnKind: 'utf16CodeUnits', results }],
  };
}

/** In a message, `{0}` is a placeholder and `[text](target)` a link. */
function asPlainText(message: string): string {
  return message.replaceAll(/[{}]/g, '$&$&').replaceAll('](', '] (');
}

/** Relative to the working folder where it can be, since services match files to a repository by that. */
function uriOf(file: string): string {
  const path = relative('', resolve(file));
  const parts = path.split(sep);
  return parts[0] === '..' || isAbsolute(path) ? pathToFileURL(file).href : parts.map(encodeURIComponent).join('/');
}
