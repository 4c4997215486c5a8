import type { Operand } from '../values/operand.ts';
import { Duration, parseByLayout, Time, USUAL_LAYOUTS, ZONE_STEPS, Zone } from '../values/time.ts';
import { builtins, type Call } from './builtin.ts';
import { unreadable } from './conversions.ts';

export const TIMES = builtins({
  'now()': (call) => new Time(call.now),
  'duration(string)': duration,
  'date(string, layout?, zone?)': (call, string) => date(call, string, call.args[1], call.args[2]),
  'timezone(name)': timezone,
});

function duration(call: Call, string: Operand): Duration {
  call.budget.spend(string.string().length * 4, call.at);
  const parsed = string.string().length <= 100 ? Duration.parse(string.string()) : undefined;
  if (parsed) return parsed;
  throw unreadable(string, 'a duration', 'write one such as "90s" or "1h30m", with hours for days');
}

function timezone(call: Call, name: Operand): Zone {
  call.budget.spend(ZONE_STEPS, call.at);
  const zone = Zone.named(name.string());
  if (zone) return zone;
  throw unreadable(name, 'a time zone', 'write one such as "Europe/Zurich"');
}

function date(call: Call, string: Operand, layout: Operand | undefined, zoneName: Operand | undefined): Time {
  const zone = zoneName ? timezone(call, zoneName) : Zone.UTC;
  for (const candidate of layout ? [layout.string()] : USUAL_LAYOUTS) {
    call.budget.spend(candidate.length * 2, call.at);
    const time = parseByLayout(string.string(), candidate, zone);
    if (time) return time;
  }
  if (layout) throw unreadable(string, `a time in the layout ${layout.text}`);
  throw unreadable(string, 'a time', 'write one such as "2024-05-01T12:00:00Z", or give a layout');
}
