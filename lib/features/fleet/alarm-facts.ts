import type { Finding } from '../../core/errors';
import type { Warning } from '../../core/warnings';
import { findAlarms as findNamedAlarms } from '../../workflow/alarms/alarm-facts';
import type { Reach } from './reach-facts';
import type { Ring } from './rings';

/** Finds each ring's alarms, and gives their ARNs. */
export async function findAlarms(
  reach: Reach,
  rings: readonly Ring[],
): Promise<{ found: string[][]; findings: Finding[]; warnings: Warning[] }> {
  const ofRings = [];
  for (const ring of rings) {
    const { name, alarms, regions } = ring;
    // Until the next ring starts, a ring's alarms are watched even without bakeMinutes.
    const isBaked = ring.bakeMs > 0 || ring !== rings.at(-1);
    const named = { owner: `ring ${name}`, alarms, regions, effect: 'which would stop the fleet', isBaked };
    ofRings.push(await findNamedAlarms(reach(ring), named, ring.place));
  }
  return {
    found: ofRings.map(({ arns }) => arns),
    findings: ofRings.flatMap(({ findings }) => findings),
    warnings: ofRings.flatMap(({ warnings }) => warnings),
  };
}
