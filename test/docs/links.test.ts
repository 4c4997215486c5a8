import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ALERTS } from '../deploy/queries.ts';
import { PAGES, proseOf } from './pages.ts';

/** As GitHub makes them. */
function anchorsOf(page: string) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, text]) => text);
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w\- ]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** Those within the repository. A test may not depend on other people's sites. */
function linksOf(page: string) {
  const targets = [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\(([^)\s]+)\)/g),
  ].map(([, target]) => target);
  return targets
    .filter((target) => !/^https:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split('#');
      return { target, file: path ? join(dirname(page), path) : page, anchor };
    });
}

test.for(PAGES)('every link of %s leads somewhere', (page) => {
  const isBroken = ({ file, anchor }) =>
    !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  expect(
    linksOf(page)
      .filter(isBroken)
      .map(({ target }) => target),
  ).toEqual([]);
});

test('every page can be reached from the README', () => {
  const reached = new Set(['README.md']);
  for (const page of reached) for (const { file } of linksOf(page)) if (PAGES.includes(file)) reached.add(file);
  expect(PAGES.filter((page) => !reached.has(page))).toEqual([]);
});

test('every page that the code names exists', () => {
  const named = execFileSync('git', ['grep', '-ohE', '\\bdocs/[A-Za-z/-]+\\.md', '--', ':!*.md'], { encoding: 'utf8' });
  expect(named.split('\n').filter((page) => page && !existsSync(page))).toEqual([]);
});

test('every alert names a page of its own', () => {
  const runbooks = ALERTS.map(({ annotations }) => annotations.runbook);
  expect(runbooks).toEqual(ALERTS.map(({ alert }) => `docs/stuck/${alert}.md`));
  expect(PAGES.filter((page) => /^docs\/stuck\/(?!README)/.test(page)).sort()).toEqual(runbooks.sort());
});
