import type { Graph, Piece } from '../../../cdk/private/graph';
import type { Locked } from '../../../workflow/state';
import { SCRIPTS } from './permissions';

const TIMES = {
  scriptsBeforeTrial: 'before trial',
  scriptsBeforeUpgrade: 'before upgrade',
  scriptsAfterUpgrade: 'after upgrade',
  scriptsOnGreen: 'on green',
  scriptsBeforeSwitchover: 'before switchover',
} as const;

export function runScripts(graph: Graph, name: keyof typeof TIMES): Piece<Locked> | undefined {
  if (!graph.settings.scripts) return undefined;
  const time = TIMES[name];
  return graph.work(SCRIPTS, name, {
    question: `Scripts ${time}?`,
    title: `Run scripts ${time}`,
    done: `Scripts ${time} done?`,
    wait: `Wait for script ${time}`,
  });
}
