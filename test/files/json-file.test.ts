import { join } from 'node:path';
import fc from 'fast-check';
import { parseJsonText, readJsonFile } from '../../lib/files/json-file';
import { decodeText } from '../../lib/files/text-file';
import { UsageError } from '../../lib/files/usage-error';
import { scratch } from './scratch';

const parseJson = (bytes, name) => parseJsonText(decodeText(bytes, name), name);
const parse = (text) => parseJson(Buffer.from(text), 'in.json');

function refusal(action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    return error.message;
  }
  throw new Error('It was accepted.');
}

describe.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-16 LE', (text) => Buffer.from(text, 'utf16le')],
  ['UTF-16 BE', (text) => Buffer.from(text, 'utf16le').swap16()],
])('%s', (encoding, encode) => {
  const read = (marks) => parseJson(encode(`${'\uFEFF'.repeat(marks)}{\r\n  "name": "café 🐘"\r\n}\r\n`), 'in.json');

  test('is read with CRLF and a byte order mark', () => {
    expect(read(1)).toEqual({ name: 'café 🐘' });
  });

  test('is read without a mark only if it is UTF-8', () => {
    if (encoding === 'UTF-8') expect(read(0)).toEqual(read(1));
    else expect(refusal(() => read(0))).toMatch(/byte order mark.*Save it as UTF-8/);
  });

  test('is refused with a second mark', () => {
    expect(refusal(() => read(2))).toContain('one byte order mark');
  });

  test('has its faults placed where an editor shows them', () => {
    expect(refusal(() => parseJson(encode('\uFEFF{\r\n"🐘": x}'), 'in.json'))).toContain('line 2, column 6');
  });
});

test('another encoding is refused rather than garbled', () => {
  expect(refusal(() => parseJson(Buffer.from('"café"', 'latin1'), 'in.json'))).toContain('Save it as UTF-8');
});

test.each([
  ['{"a": "hunter2",\n}', 'line 1, column 16', 'Remove the comma'],
  ['["hunter2",]', 'line 1, column 11', 'Remove the comma'],
  ['{"a": hunter2}', 'line 1, column 7', 'need double quotes'],
  ['{"a": 13.3.1}', 'line 1, column 11', 'versions need double quotes'],
  ['{"a": True}', 'line 1, column 7', 'lower case'],
  ['{hunter2: 1}', 'line 1, column 2', 'Keys, text and versions need double quotes'],
  ["{'hunter2': 1}", 'line 1, column 2', 'straight double quotes'],
  ['{"a": “hunter2”}', 'line 1, column 7', 'straight double quotes'],
  ['```json\n"hunter2"\n```', 'line 1, column 1', 'code fence'],
  ['{\n  // hunter2\n}', 'line 2, column 3', 'no comments'],
  ['{"a":\u00A0"hunter2"}', 'line 1, column 6', 'invisible'],
  ['{"a": "hunter2"\n "b": 1}', 'line 2, column 2', 'Expected a comma'],
  ['{"a" = "hunter2"}', 'line 1, column 6', 'colon'],
  ['{"a": "hunter2\n}', 'line 1, column 7', 'not closed'],
  ['{"a": "C:\\hunter2"}', 'line 1, column 7', 'backslash'],
  ['{"a": "\thunter2"}', 'line 1, column 7', 'control character'],
  ['{"a": ["hunter2"', 'line 1, column 17', 'ends too early'],
  ['{}\n{"a": "hunter2"}', 'line 2, column 1', 'one document'],
  ['{"hunter2": 1,\n "hunter\\u0032": 2}', 'line 2, column 2', 'repeats the one at line 1, column 2'],
])('%j is refused at %s without being quoted', (text, place, hint) => {
  const message = refusal(() => parse(text));
  expect(message).toContain(`in.json has a JSON error at ${place}.`);
  expect(message).toContain(hint);
  expect(message).not.toContain('hunter');
});

test('the same key may appear in different objects', () => {
  expect(parse('{"a": {"a": 1}, "b": [{"a": 2}, {"a": 3}]}')).toEqual({ a: { a: 1 }, b: [{ a: 2 }, { a: 3 }] });
});

test('endless nesting is refused without overflowing the stack', () => {
  expect(refusal(() => parse('['.repeat(100_000)))).toContain('levels deep');
});

test('after any small edit, it agrees with JSON.parse but for repeated keys', () => {
  const insertion = fc.constantFrom('', ...'{}[]",:\\-+.eE0 \n\tu');
  fc.assert(
    fc.property(fc.json(), fc.nat(), fc.nat(2), insertion, (json, position, removed, inserted) => {
      const at = position % json.length;
      const text = json.slice(0, at) + inserted + json.slice(at + removed);
      let expected: unknown;
      try {
        expected = JSON.parse(text);
      } catch {
        expect(refusal(() => parse(text))).toMatch(/line \d+, column \d+|is empty/);
        return;
      }
      try {
        expect(parse(text)).toEqual(expected);
      } catch (error) {
        if (!error.message.includes('This key repeats')) throw error;
      }
    }),
    { numRuns: 3000 },
  );
});

test('a file is read, and an empty file, a missing one and a folder each get their own message', () => {
  const folder = scratch({ 'good.json': '[1]', 'empty.json': '\uFEFF\r\n' });
  expect(readJsonFile(join(folder, 'good.json'))).toEqual([1]);
  expect(refusal(() => readJsonFile(join(folder, 'empty.json')))).toContain('empty.json is empty');
  expect(refusal(() => readJsonFile(join(folder, 'gone.json')))).toContain('gone.json does not exist');
  expect(refusal(() => readJsonFile(folder))).toContain(`${folder} is a folder`);
});
