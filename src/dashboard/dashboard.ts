import type { Access } from './access/access.ts';
import type { Site } from './access/site.ts';
import type { Tools } from './access/tools.ts';
import type { Assets } from './assets.ts';
import type { Demo } from './demo/demo.ts';
import type { Visit } from './protocol/messages.ts';

/** The settings and parts that the server and its routes are made from. */
export interface Dashboard extends Omit<Visit, 'user' | 'demo'> {
  site: Site;
  access: Access;
  assets: Assets;
  demo?: Demo | undefined;
  tools: Tools;
}
