import type { ReactNode } from 'react';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';

const PATHS = {
  serin: 'M3 12h3.3V8h3.4V4H13',
  check: 'M3 8.5l3.2 3.2L13 4.8',
  cross: 'M4 4l8 8M12 4l-8 8',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  stop: 'M4 4h8v8H4z',
  running: 'M8 2.25A5.75 5.75 0 1 1 2.25 8',
  pending: RING,
  question: 'M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.1 8 8.6 8 9.5M8 12.5v.01',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01',
  lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
  freeze: 'M8 1.5v13M2.4 4.75l11.2 6.5M2.4 11.25l11.2-6.5M6.3 2.6L8 4l1.7-1.4M6.3 13.4L8 12l1.7 1.4',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5L14 14',
  unplugged: `${RING}M3.6 3.6l8.8 8.8`,
  theme: `${RING}v12.5M8 5h5M8 8h6M8 11h5`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
