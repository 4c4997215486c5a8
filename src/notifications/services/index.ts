import { alertmanager } from './alertmanager.ts';
import { email } from './email.ts';
import { github } from './github.ts';
import { googleChat } from './google-chat.ts';
import { grafana } from './grafana.ts';
import { mattermost } from './mattermost.ts';
import { opsgenie } from './opsgenie.ts';
import { pagerDuty } from './pagerduty.ts';
import { pagerDutyEvents } from './pagerduty-events.ts';
import type { Service } from './service.ts';
import { slack } from './slack.ts';
import { teams } from './teams.ts';
import { teamsWorkflows } from './teams-workflows.ts';
import { telegram } from './telegram.ts';
import { webhook } from './webhook.ts';

/** By the type in `service.TYPE`, which is also the key of its block in a template. */
export const SERVICES: ReadonlyMap<string, Service> = new Map(
  Object.entries<Service>({
    alertmanager,
    email,
    github,
    googlechat: googleChat,
    grafana,
    mattermost,
    opsgenie,
    pagerduty: pagerDuty,
    pagerdutyv2: pagerDutyEvents,
    slack,
    teams,
    'teams-workflows': teamsWorkflows,
    telegram,
    webhook,
  }),
);
