import { expect, test } from 'vitest';
import { whyNotAnImage } from '../../src/api/checks/image.ts';

const DIGEST = `sha256:${'ab'.repeat(32)}`;

test.for([
  'web',
  'web:1.2_RC-1',
  'localhost:5000/web',
  'Registry.Example/team/a__b--c.d:1',
  '[::1]:5000/web:1',
  `web@${DIGEST}`,
  `registry.example/web:1@${DIGEST}`,
])('%s is an image', (name) => {
  expect(whyNotAnImage(name)).toBeUndefined();
});

test.for([
  ':::',
  'registry.example/',
  'web:',
  'Web:1',
  'web 2',
  'https://registry.example/web',
  'web@sha256:ab',
  '',
  'a'.repeat(2000),
])('%j is none', (name) => {
  expect(whyNotAnImage(name)).toContain('is not the name of an image');
});
