import { SimulatedTime } from '../../lib/rehearsal/simulated-time';

const DAY = 24 * 3600;

test.each([1, 24, 25, 400])('what is due after %d days happens then, and not sooner', async (days) => {
  const time = new SimulatedTime(0);
  const happenedAt = [];
  time.at(days * DAY, () => happenedAt.push(time.secondsAt(time.now)));

  await time.runFor((days + 1) * DAY);

  expect([...happenedAt, time.secondsAt(time.now)]).toEqual([days * DAY, (days + 1) * DAY]);
});
