// The manual's snippets that only an outside program can judge.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '../../lib/rehearsal/model';
import { blocks, commands, read } from '../docs/manual';
import { program, projectRoot, run } from '../support/programs';

/** The AWS CLI sends a command only once it has found nothing wrong with it. Otherwise it exits with 252. */
async function sendingOf(args) {
  let requests = 0;
  const server = await serve({
    async handle() {
      requests += 1;
      return { status: 400, headers: {}, body: '' };
    },
  });
  const { code, stderr } = await run(program('aws'), [...args, '--region', 'us-east-2', '--endpoint-url', server.url]);
  await server.close();
  return { isSent: requests > 0 && code !== 252, code, stderr };
}

test.each(commands('aws'))('%s: the AWS CLI takes %j', async (_page, args) => {
  const own = args.slice(0, args.includes('>') ? args.indexOf('>') : undefined);
  expect(await sendingOf(own)).toEqual(expect.objectContaining({ isSent: true }));
});

test.each([
  'rds describe-db-instancs',
  'rds describe-db-instances --max-records many',
  'rds describe-db-instances --filters Nme=engine',
  'rds create-db-snapshot --db-instance-identifier dev',
])('a wrong command would be noticed: aws %s', async (line) => {
  expect(await sendingOf(line.split(' '))).toMatchObject({ isSent: false });
});

test.each(blocks('hcl'))(
  'a Terraform snippet in %s is well formed, and sets only variables that exist',
  async (_page, text) => {
    expect(await run(program('terraform'), ['fmt', '-check', '-'], { input: text })).toMatchObject({ code: 0 });

    for (const [, body] of text.matchAll(/^module "\w+" \{\n([\s\S]*?)^\}/gm)) {
      const folder = /source += ".*\/(terraform[^"]*)"/.exec(body)[1];
      const files = readdirSync(join(projectRoot, folder)).filter((name) => name.endsWith('.tf'));
      const variables = files.map((name) => read(`${folder}/${name}`)).join('');
      const set = [...body.matchAll(/^ {2}(\w+) +=/gm)].map(([, name]) => name);
      expect(
        set.filter((name) => !variables.includes(`variable "${name}"`) && !['source', 'depends_on'].includes(name)),
      ).toEqual([]);
    }
  },
);

test.each(commands('terraform'))('%s: terraform has the options of %j', async (_page, [command, ...args]) => {
  const { stdout, stderr } = await run(program('terraform'), [command, '-help']);

  for (const flag of args) expect(stdout + stderr).toContain(flag.split('=')[0]);
});
