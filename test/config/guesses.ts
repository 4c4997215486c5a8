// The texts that would give a Secret's value away, or let somebody test a guess at it.
import { createHash } from 'node:crypto';
import { contentDigest } from '../../src/workloads/config/copies.ts';
import { base64 } from './configured.ts';

/** Only this much of each is looked for, so that a shortened one is found too. */
const PREFIX = 8;

const FNV = [
  { bits: 32, offset: 0x811c9dc5n, prime: 0x01000193n },
  { bits: 64, offset: 0xcbf29ce484222325n, prime: 0x100000001b3n },
];

export function fnv(text: string, bits: number, variant: '1' | '1a'): Buffer {
  const { offset, prime } = FNV.find((each) => each.bits === bits) as (typeof FNV)[number];
  let hash = offset;
  for (const byte of Buffer.from(text))
    hash = BigInt.asUintN(bits, variant === '1' ? (hash * prime) ^ BigInt(byte) : (hash ^ BigInt(byte)) * prime);
  return Buffer.from(hash.toString(16).padStart(bits / 4, '0'), 'hex');
}

/** Kubernetes spells a pod template's hash by mapping each character of its decimal form to one of these. */
const SAFE_LETTERS = 'bcdfghjklmnpqrstvwxz2456789';

function spellingsOf(bytes: Buffer): Record<string, string> {
  const hex = bytes.toString('hex');
  return { hex, HEX: hex.toUpperCase(), base64: bytes.toString('base64'), base64url: bytes.toString('base64url') };
}

function digestsOf(text: string): [string, Record<string, string>][] {
  const secure = ['md5', 'sha1', 'sha256', 'sha512'].map((name): [string, Record<string, string>] => [
    name,
    spellingsOf(createHash(name).update(text).digest()),
  ]);
  const quick = FNV.flatMap(({ bits }) =>
    (['1', '1a'] as const).map((variant): [string, Record<string, string>] => {
      const bytes = fnv(text, bits, variant);
      const decimal = BigInt(`0x${bytes.toString('hex')}`).toString();
      const podHash = [...Buffer.from(decimal)].map((code) => SAFE_LETTERS[code % SAFE_LETTERS.length]).join('');
      return [`fnv${variant}-${bits}`, { ...spellingsOf(bytes), decimal, podHash }];
    }),
  );
  return [...secure, ...quick];
}

/** For a Secret whose one key is `value`: each text, by what it is. */
export function giveawaysOf(value: string): Map<string, string> {
  const data = { value: base64(value) };
  const inputs = {
    'the value': value,
    'its base64': data.value,
    'the data as JSON': JSON.stringify(data),
    'the decoded data as JSON': JSON.stringify({ value }),
  };
  const spelt: [string, Record<string, string>][] = [
    ['the value', { plain: value, ...spellingsOf(Buffer.from(value)) }],
    ...value.split('\n').map((plain, index): [string, Record<string, string>] => [`line ${index + 1}`, { plain }]),
    ['its base64', spellingsOf(Buffer.from(data.value))],
    ['contentDigest', spellingsOf(Buffer.from(contentDigest({ data }), 'hex'))],
    ...Object.entries(inputs).flatMap(([input, text]) =>
      digestsOf(text).map(([name, spellings]): [string, Record<string, string>] => [`${name} of ${input}`, spellings]),
    ),
  ];
  return new Map(
    spelt.flatMap(([what, spellings]) =>
      Object.entries(spellings).map(([spelling, text]) => [`${what}, ${spelling}`, text.slice(0, PREFIX)] as const),
    ),
  );
}

/** One line for each giveaway that is in one of the texts, which are keyed by where they are from. */
export function search(texts: [place: string, text: string][], values: string[]): string[] {
  const giveaways = values.flatMap((value) => [...giveawaysOf(value)]);
  const found = texts.flatMap(([place, text]) =>
    giveaways.filter(([, giveaway]) => text.includes(giveaway)).map(([what]) => `${place} has ${what}`),
  );
  return [...new Set(found)];
}
