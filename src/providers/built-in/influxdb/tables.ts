// Annotated CSV: each table is some rows that start with `#`, a header, and its records.

import { SafeError } from '../../../core/analysis/safe-error.ts';
import { type Reply, refusal } from '../../../http/message.ts';
import { Time } from '../../../lang/expr/values/time.ts';

interface Table {
  /** By name, such as `#datatype`. */
  annotations: Map<string, string[]>;
  rows: string[][];
}

const number = (text: string): number => Number(text.replace('Inf', 'Infinity'));

/** Any other type stays text. */
const READERS = new Map<string, (text: string) => unknown>([
  ['double', number],
  ['long', number],
  ['unsignedLong', number],
  ['boolean', (text) => text === 'true'],
  ['dateTime', (text) => new Time(Date.parse(text))],
]);

/** The `_value` of every record of every table, and null where a record has none. */
export async function valuesIn(reply: Reply): Promise<unknown[]> {
  return (await tablesIn(reply)).flatMap(({ annotations, rows: [header = [], ...records] }) => {
    // An error that arises once the reply has begun comes as its last table.
    if (header[1] === 'error') throw refusal(reply, records[0]?.[1]);
    if (records.some(({ length }) => length !== header.length)) throw notCsv(reply);
    const column = header.indexOf('_value');
    const [type = ''] = annotations.get('#datatype')?.[column]?.split(':') ?? [];
    return records.map((record) => {
      const text = record[column] || annotations.get('#default')?.[column];
      return text ? (READERS.get(type) ?? String)(text) : null;
    });
  });
}

async function tablesIn(reply: Reply): Promise<Table[]> {
  const tables: Table[] = [];
  for (const row of await rowsIn(reply)) {
    const [first = ''] = row;
    const isAnnotation = first.startsWith('#');
    if (isAnnotation && tables.at(-1)?.rows.length !== 0) tables.push({ annotations: new Map(), rows: [] });
    const table = tables.at(-1);
    if (!table) throw notCsv(reply);
    if (isAnnotation) table.annotations.set(first, row);
    else table.rows.push(row);
  }
  return tables;
}

async function rowsIn(reply: Reply): Promise<string[][]> {
  const { parse } = await import('csv-parse/sync');
  try {
    return parse(reply.text, { relax_column_count: true, skip_empty_lines: true });
  } catch {
    // The parser's own message would quote a piece of the text.
    throw notCsv(reply);
  }
}

function notCsv({ from }: Reply): Error {
  return new SafeError(`${from} sent a reply that is not annotated CSV; check the address`);
}
