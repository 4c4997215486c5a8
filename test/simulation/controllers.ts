import { setMaxListeners } from 'node:events';
import { Restored } from '../../src/cluster/port.ts';
import { type ControllerSettings, runController } from '../../src/controllers/controller.ts';
import { notifyingBy } from '../../src/controllers/notifications/notifications.ts';
import type { Plugins } from '../../src/plugins/plugins.ts';
import { type Log, silentLog } from '../../src/runtime/log.ts';
import { Connection, INJECTED } from './connection.ts';
import type { Feed } from './feed.ts';
import { Machine } from './machine.ts';
import { scriptedProvider } from './metrics.ts';
import { ScriptedStep } from './plugin.ts';
import { STEP_PLUGIN } from './random-plugins.ts';
import { Routers } from './routers.ts';
import { WatchedScheduler } from './scheduler.ts';
import type { World } from './world.ts';

const RESTORED = new Restored().message;

export interface Process {
  connection: Connection;
  scheduler: WatchedScheduler;
  kill(): void;
}

/** The controller processes of a run: usually one, none after a crash, and two while both think that they lead. */
export class Controllers<P extends Process = Process> {
  protected readonly world: World;
  protected readonly processes = new Set<P>();
  protected readonly log: Log = {
    ...silentLog,
    warn: (fields, message) => {
      if (this.world.restores.length === 0 && JSON.stringify(fields).includes(RESTORED))
        this.world.fail('a restore that never was', message);
    },
    error: (fields, message) => {
      const detail = `${message}: ${JSON.stringify(fields)}`;
      if (!detail.includes(INJECTED)) this.world.fail('the controller logged an error', detail);
    },
  };
  readonly #routers: Routers;
  readonly #plugins: Plugins;

  constructor(world: World) {
    this.world = world;
    this.#plugins = { steps: new Map([[STEP_PLUGIN, new ScriptedStep(world)]]) };
    this.#routers = new Routers(world);
  }

  get running(): P[] {
    return [...this.processes];
  }

  get connections(): Connection[] {
    return this.running.map(({ connection }) => connection);
  }

  get feeds(): Feed[] {
    return this.connections.flatMap(({ feeds }) => [...feeds]);
  }

  start(this: Controllers): void {
    const { world } = this;
    const connection = new Connection(world);
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const clock = new Machine(world.clock, () => world.controllerNow);
    const process: Process = {
      connection,
      scheduler: new WatchedScheduler(world, clock),
      kill: () => {
        connection.dead = true;
        clock.dead = true;
        this.processes.delete(process);
        stop.abort('killed');
      },
    };
    this.processes.add(process);
    this.control({
      cluster: connection,
      clock,
      signal: stop.signal,
      scheduler: process.scheduler.watch(connection, connection),
    }).then(
      () =>
        connection.dead || world.fail('the controller stopped', 'runController resolved, and nobody had asked it to'),
      (error: Error) => connection.dead || world.fail('the controller threw', String(error.stack)),
    );
  }

  killAll(): void {
    for (const process of this.running) process.kill();
  }

  protected control(settings: Omit<ControllerSettings, 'log'>): Promise<void> {
    const { world, log } = this;
    const verification = { verifyWeights: world.setup.confirms, probers: { alb: this.#routers.askLoadBalancer } };
    const notifications = world.receiver && notifyingBy(world.receiver.sender());
    world.receiver?.noteStart(!world.setup.shards && this.processes.size > 1);
    const scripts = { providers: { web: scriptedProvider(world) }, plugins: this.#plugins, notifications };
    return runController({ ...settings, log, ...scripts, ...verification });
  }
}
