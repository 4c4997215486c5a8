import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { deployed } from '../rig/installation.ts';

const read = (name) => parse(readFileSync(deployed(`chart/files/${name}`), 'utf8'));

/** The PromQL of every panel, with its variables at "All". */
export const PANEL_QUERIES: string[] = read('grafana-dashboard.json')
  .panels.flatMap(({ targets }) => targets)
  .map(({ expr }) => expr.replaceAll('$__rate_interval', '1m').replaceAll(/\$(namespace|job)/g, '.*'));

export const ALERTS: any[] = read('alerts.yaml').groups.flatMap(({ rules }) => rules);

/** Every name in a query that is not a function, a label or a keyword. */
export function metricsIn(query: string): string[] {
  const bare = query.replaceAll(/\{.*?\}|\[.*?\]|\b(by|on) \(.*?\)/g, ' ');
  return bare.match(/\b[a-z]+(_[a-z\d]+)+\b(?!\()/g) ?? [];
}
