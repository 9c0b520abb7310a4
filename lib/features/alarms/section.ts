import type { BakeResult } from '../../core/alarms';
import { paragraphs, type Section, type Tone, table } from '../../core/document/document';
import { utc, type View } from '../../core/document/view';
import { formatList } from '../../core/text';
import { duration, MINUTE } from '../../core/time';

const TONES: Record<string, Tone> = { OK: 'good', ALARM: 'bad', UNREADABLE: 'bad' };

const METHOD =
  'The alarms are read before each disruptive call and throughout a bake, when their history also shows what happened ' +
  'between two readings. A row joins the readings that were alike.';

function describeBake({ minutes, startedAt, passedAt }: BakeResult, hasStopped?: boolean): string {
  const bake = `The bake of ${duration(minutes * MINUTE)}`;
  if (!startedAt) return `${bake} ${hasStopped ? 'did not begin' : 'is still to come'}.`;
  const ending = passedAt ? ` and passed at ${utc(passedAt)}` : hasStopped && ' and did not pass';
  return `${bake} began at ${utc(startedAt)}${ending || ''}.`;
}

export function alarmsSection({ moment, rollout, hasStopped }: View): Section {
  const { alarms = [], alarmReadings = [], bake, plan = [] } = rollout;
  const title = 'Alarms';
  if (moment !== 'afterwards') {
    const isHeld = alarms.length > 0 && plan.some(({ downtime }) => downtime);
    const hold = `No database is taken down while one of these alarms is raised or cannot be read: ${formatList(alarms, 20)}.`;
    return { title, blocks: paragraphs(isHeld && hold) };
  }
  const readings = alarmReadings.toSorted((a, b) => a.at.localeCompare(b.at));
  return {
    title,
    details: [
      ...paragraphs(bake && describeBake(bake, hasStopped)),
      ...table(
        ['Alarm', 'Read', 'First', 'Last', 'Its reason'],
        readings.map(({ alarm, state, at, lastAt, reason = '' }) => [alarm, state, utc(at), utc(lastAt), reason]),
        readings.map(({ state }) => TONES[state]),
      ),
      ...paragraphs(readings.length > 0 && METHOD),
    ],
  };
}
