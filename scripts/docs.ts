// npm run docs
import { mkdirSync, writeFileSync } from 'node:fs';
import { FOLDER, pages } from './docs/pages.ts';

mkdirSync(FOLDER, { recursive: true });
for (const [name, text] of Object.entries(await pages())) writeFileSync(new URL(name, FOLDER), text);
