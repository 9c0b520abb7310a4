// Judges what results and causes say against what the model saw.
import { databasesIn, describeCall, familyOf, isSwitchover, isUpgrade, nameIn, onlyReads } from '../calls';

const namesIn = (list) => list.split(/, | and /);
const firstWriteIn = (changes) => changes.find(({ call }) => !onlyReads(call))?.call;

const resultsAreTrue = {
  *success({ request, result, changes, estate, activities, at }) {
    const { summary, outcome, warnings, rings } = result;
    const write = firstWriteIn(changes);
    if (outcome === 'unchanged' && write) yield `unchanged at ${at} s, after ${describeCall(write)}`;
    if (rings) return;
    const calls = changes.map(({ call }) => call);
    const beganUpgrade = calls.some((call) => isUpgrade(call) || isSwitchover(call));
    if (/Upgraded \d/.test(summary) && !beganUpgrade)
      yield `"${summary}" at ${at} s, by an execution that upgraded nothing`;
    for (const name of namesIn(/\bRan ([\w, -]+)\./.exec(summary)?.[1] ?? '').filter(Boolean)) {
      // A bake holds no lock, so another rollout may have launched the same task since.
      const until = (result.bake && calls.findLast((call) => familyOf(call) === name)?.at) ?? at;
      const isRun = (run) => run.kind === 'task' && run.name === name && run.start <= until;
      // Another trial may be running the same task on its own copy.
      const last = !result.trial && activities.findLast(isRun);
      if (last && last.outcome !== 'succeeded') yield `"${summary}" at ${at} s, and ${name} is ${last.outcome}`;
    }
    for (const { name, taskArn } of result.tasks.filter((row) => row.status === 'succeeded' && row.taskArn))
      if (estate.tasks.find((task) => task.taskArn === taskArn)?.containers[0].exitCode !== 0)
        yield `the result at ${at} s has ${name} as succeeded, and ECS does not`;
    for (const family of calls.flatMap((call) => familyOf(call) ?? [])) {
      const row = result.tasks.find(({ taskDefinition }) => taskDefinition.includes(`/${family}:`));
      if (row?.status === 'skipped') yield `the result at ${at} s has ${family} as skipped, and it launched it`;
    }
    const versions = new Map(databasesIn(estate).map((found) => [nameIn(found), found.EngineVersion]));
    for (const { id, to } of result.databases.filter(({ id }) => versions.has(id)))
      if (to !== versions.get(id)) yield `the result at ${at} s has ${id} on ${to}, and it is on ${versions.get(id)}`;
    const stale = warnings.find((warning) => /until the switchover/i.test(warning));
    if (stale && calls.some(isSwitchover)) yield `after the switchover, the result at ${at} s warns: ${stale}`;
    const early = warnings.find((warning) => warning.includes('only to the creation of green'));
    if (early && !activities.some(({ kind }) => kind === 'switchover'))
      yield `with no switchover, the result at ${at} s warns: ${early}`;
    if (summary.includes('Something else switched') && calls.some(isSwitchover))
      yield `"${summary}" at ${at} s, by the execution that did`;
    if (summary.includes('the fleet') && !request.stopAtGreen) yield `"${summary}" at ${at} s, outside a fleet`;
  },
};

const causesAreTrue = (changedByHand) => ({
  *failure({ error, cause, changes, estate, activities, at }) {
    const write = firstWriteIn(changes);
    if (cause.includes('This execution changed nothing') && write)
      yield `${error} at ${at} s says that nothing changed, after ${describeCall(write)}`;
    for (const [sentence, names, to] of cause.matchAll(/^Resized (.+?) to (db\.\w+\.\w+)\./gm))
      for (const found of estate.DBInstances.filter((one) => namesIn(names).includes(nameIn(one))))
        if (found.DBInstanceClass !== to && !changedByHand.includes(nameIn(found)))
          yield `${error} at ${at} s says "${sentence}", and ${nameIn(found)} is a ${found.DBInstanceClass}`;
    // AWS may not have answered the last look, and then the cause can only give what was seen before.
    if (error === 'AwsUnavailable') return;
    const versions = new Map(databasesIn(estate).map((found) => [nameIn(found), found.EngineVersion]));
    const isMoving = activities.some(({ kind, end }) => ['upgrade', 'switchover'].includes(kind) && !(end < at));
    for (const part of isMoving ? [] : (/^Versions now: (.*)\.$/m.exec(cause)?.[1].split('; ') ?? [])) {
      const [names, version] = part.split(' on ');
      for (const name of namesIn(names).filter((one) => versions.has(one) && versions.get(one) !== version))
        yield `${error} at ${at} s has ${name} on ${version}, and it is on ${versions.get(name)}`;
    }
  },
});

export function add({ invariants, changedByHand }) {
  invariants.push(resultsAreTrue, causesAreTrue(changedByHand));
}
