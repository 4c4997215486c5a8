import { createHash } from 'node:crypto';
import { escapeHtml, isJson, toJson } from '../values/values.ts';
import { type Functions, fn, type TemplateFunction } from './function.ts';
import { sprint } from './strings.ts';

const hex = (code: number, digits: number): string => code.toString(16).toUpperCase().padStart(digits, '0');
const digest = (name: string): TemplateFunction => fn(['text'], (text) => createHash(name).update(text).digest('hex'));

function escapeQuery(text: string): string {
  const escaped = (part: string): string => [...Buffer.from(part)].map((byte) => `%${hex(byte, 2)}`).join('');
  return text.replace(/[^\w.~ -]+/g, escaped).replaceAll(' ', '+');
}

function escapeScript(text: string): string {
  return text
    .replace(/[\\'"]/g, '\\$&')
    .replace(/[<>&=\p{Cc}\u2028\u2029]/gu, (found) => `\\u${hex(found.charCodeAt(0), 4)}`);
}

function toPrettyJson(value: unknown): string {
  return JSON.stringify(JSON.parse(toJson(value)), null, 2).replace(/[<>&]/g, (found) => toJson(found).slice(1, -1));
}

export const ENCODINGS: Functions = {
  html: fn(['rest'], (values) => escapeHtml(sprint(values))),
  js: fn(['rest'], (values) => escapeScript(sprint(values))),
  urlquery: fn(['rest'], (values) => escapeQuery(sprint(values))),
  toJson: fn(['any'], toJson),
  toRawJson: fn(['any'], (value) => JSON.stringify(JSON.parse(toJson(value)))),
  toPrettyJson: fn(['any'], toPrettyJson),
  fromJson: fn(['text'], (text) => (isJson(text) ? JSON.parse(text) : null)),
  b64enc: fn(['text'], (text) => Buffer.from(text).toString('base64')),
  b64dec: fn(['text'], (text) => Buffer.from(text, 'base64').toString()),
  sha1sum: digest('sha1'),
  sha256sum: digest('sha256'),
};
