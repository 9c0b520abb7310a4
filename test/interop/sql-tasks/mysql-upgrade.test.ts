// The MySQL precheck's verdict on each schema of the corpus, held against what a real upgrade then does with it.
import { corpus } from './corpus';
import { startMysql } from './mysql';

let server: Awaited<ReturnType<typeof startMysql>>;
afterEach(() => server?.stop());

test.each([
  ['5.7', '8.0'],
  ['8.0', '8.4'],
])(
  'from %s to %s, the precheck blocks the schemas that the upgrade refuses, and no other',
  async (from, to) => {
    server = await startMysql(from);
    const schemas = corpus(`mysql-${from}`, Number(from), Number(to)).map((schema, at) => ({
      ...schema,
      database: `case_${at}_`,
    }));
    const titlesOf = (chosen) => chosen.map(({ title }) => title);
    const make = ({ database, sql }) => `CREATE DATABASE ${database}; USE ${database};\n${sql}
      DELIMITER ;\nSET NAMES utf8mb4; SET sql_mode = DEFAULT, foreign_key_checks = 1;`;
    await server.sql(schemas.map(make).join('\n'));

    const { problems } = await server.precheck({ ROLLOUT_TO_VERSION: to });
    const blocked = schemas.filter(({ database, names = '' }) =>
      problems.some((line) => line.includes(database) && line.includes(names)),
    );
    expect(problems.filter((line) => !/^Blocks: .*case_/.test(line))).toEqual([]);
    expect(titlesOf(blocked)).toEqual(titlesOf(schemas.filter(({ isBad }) => isBad)));

    const drop = (chosen) => server.sql(chosen.map(({ database }) => `DROP DATABASE ${database};`).join('\n'));
    const unnamed = schemas.filter(({ refusal }) => refusal === 'none');
    await drop(unnamed);
    let left = schemas.filter((schema) => !unnamed.includes(schema));
    // An upgrade stops after the first kind of check that fails, so what it names is dropped and it is run again.
    for (let errors = await server.errorsOfUpgrade(to); errors.length > 0; errors = await server.errorsOfUpgrade(to)) {
      const refused = left.filter(({ database, refusal }) => {
        const at = errors.findIndex((line) => line.includes(refusal ?? database));
        // One error counts for one schema.
        return at >= 0 && errors.splice(at, 1).length > 0;
      });
      if (refused.length === 0) throw new Error(`The upgrade failed for no schema:\n${errors.join('\n')}`);
      await drop(refused);
      left = left.filter((schema) => !refused.includes(schema));
    }
    expect(titlesOf(left)).toEqual(titlesOf(schemas.filter(({ isBad }) => !isBad)));
    expect(await server.precheck({ ROLLOUT_TO_VERSION: to })).toMatchObject({ code: 0 });

    // Where the upgrade fails without naming anything, the schema is tried alone beside the good ones.
    for (const schema of unnamed) {
      await server.sql(make(schema));
      expect([schema.title, await server.errorsOfUpgrade(to)]).not.toEqual([schema.title, []]);
      await drop([schema]);
    }
  },
  900_000,
);
