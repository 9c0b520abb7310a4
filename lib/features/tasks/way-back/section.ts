import { code, paragraphs, type Section } from '../../../core/document/document';
import type { View } from '../../../core/document/view';
import { RECEIVED_NOTHING, type WayBack } from '../../../core/way-back';

/** The way back by hand, where old blue has followed production and so has more than it had at the switchover. */
export function afterLink(wayBack: WayBack, { rollout: { link } }: View): WayBack {
  if (!link?.endsAt || wayBack.steps.length === 0) return wayBack;
  return {
    ...wayBack,
    summary: 'Without the way back of reversibleHours, going back loses the writes since old blue last followed.',
    cautions: [
      "The deployment may be gone already. Old blue has followed production's rows, and its sequences are advanced only when the way back closes. If that could not reach both sides, advance them before anything writes.",
      ...wayBack.cautions.filter((caution) => !caution.includes(RECEIVED_NOTHING)),
    ],
  };
}

export function linkSection({ hasStopped, rollout: { link, rollback } }: View): Section | undefined {
  // The unfinished work of a rollout that has stopped describes the link already, and a rollback has its own words.
  if (!link || rollback || hasStopped) return undefined;
  const { summary, commandToEnd } = link;
  const meanwhile =
    'Meanwhile after-upgrade tasks and other upgrades are refused, since they could end it. This ends it early, and must come before any commands that go back by hand:';
  return {
    title: 'Way back with every write',
    blocks: [...paragraphs(summary, commandToEnd && meanwhile), ...code('sh', commandToEnd ? [commandToEnd] : [])],
  };
}
