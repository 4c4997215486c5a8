export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --card: #f5f6f9; --text: #1b2030; --dim: #5d6579; --line: #dde0e8;
  --stable: #5b8def; --canary: #f2a413; --superseded: #9aa1b2; --experiment: #21b09a;
  --good: #14793d; --bad: #c62f2f; --warn: #9a5b00;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151c; --card: #1b202b; --text: #e7eaf1; --dim: #98a0b3; --line: #2d3444;
    --stable: #4a78d1; --good: #58c882; --bad: #ff8080; --warn: #f0b455;
  }
}
body {
  max-width: 1000px; margin: 0 auto; padding: 8px 24px 32px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
section + section { margin-top: 40px; border-top: 1px solid var(--line); }
h1 { margin: 20px 0 0; font-size: 26px; }
p { margin: 6px 0; } code { font-size: 13px; }
small, dt, th, .dim { color: var(--dim); font-size: 13px; font-weight: normal; }
h1 small { margin-left: 8px; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); }
dl { display: flex; flex-wrap: wrap; gap: 10px; margin: 16px 0; }
dl div { flex: auto; padding: 10px 14px; border-radius: 8px; background: var(--card); }
dd { margin: 0; font-size: 20px; font-weight: 600; } dd small { display: block; }
pre { margin: 6px 0 16px; padding: 10px 14px; border-radius: 8px; background: var(--card); font-size: 13px; white-space: pre-wrap; }
pre .key { font-weight: 600; } pre .added { color: var(--good); } pre .removed { color: var(--bad); } pre .omission { color: var(--dim); }

figure { margin: 16px 0 24px; }
svg { display: block; width: 100%; font-size: 11px; }
svg text { fill: var(--dim); } svg .end { text-anchor: end; } svg .middle { text-anchor: middle; }
svg .step, svg .axis { fill: var(--text); font-weight: 600; }
.band { fill: var(--page); } .band.even { fill: var(--card); }
.stable { --ink: var(--stable); } .canary { --ink: var(--canary); }
.superseded { --ink: var(--superseded); } .experiment { --ink: var(--experiment); } .starting { opacity: 0.35; }
polygon { fill: var(--ink); } path { fill: none; }
.grid { stroke: var(--text); opacity: 0.2; }
path.asked { stroke: var(--text); stroke-width: 1.5; stroke-dasharray: 4 3; }
path.event { stroke: var(--bad); stroke-width: 1.5; } svg text.event { fill: var(--bad); font-weight: 600; }
figcaption { display: flex; flex-wrap: wrap; gap: 4px 18px; font-size: 13px; } figcaption small { margin-left: auto; }
figcaption i { display: inline-block; width: 12px; height: 12px; margin: 0 6px -1px 0; border-radius: 3px; background: var(--ink); }
figcaption .asked { width: 16px; height: 4px; border-top: 2px dashed; border-radius: 0; }

.table { margin: 8px 0 24px; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--line); text-align: right; }
tr > :first-child { width: 1%; color: var(--dim); } tr > :nth-child(2), .placed tr > :last-child { text-align: left; }
tr.detail { color: var(--dim); } tr.event { color: var(--bad); } td.warn { font-weight: 600; }
td svg { display: inline-block; width: 120px; height: 8px; border-radius: 4px; background: var(--line); }
td rect { fill: var(--canary); }
`;
