import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'

test('a notebook has its prose, its code and the text of its outputs, and no base64', async (t) => {
  const picture = 'iVBORw0KGgo'.repeat(40)
  const notebook = JSON.stringify({
    cells: [
      {
        cell_type: 'markdown',
        source: ['# Tides\n', `![Moon](data:image/png;base64,${picture})\n`, '```\n', 'left open'],
      },
      {
        cell_type: 'code',
        source: 'print("```")',
        outputs: [
          { output_type: 'stream', text: ['4.1\n', '5.2\n'] },
          {
            output_type: 'display_data',
            data: { 'image/png': picture, 'text/plain': ['<Figure>'] },
          },
          {
            output_type: 'execute_result',
            data: {
              'text/plain': '...',
              'text/html': '<table><tr><th>Port<th>Height<tr><td>Eastport<td>4.1</table>',
            },
          },
          {
            output_type: 'error',
            ename: 'KeyError',
            evalue: 'x',
            traceback: ['\x1b[0;31mKeyError\x1b[0m: x'],
          },
        ],
      },
    ],
    metadata: { language_info: { name: 'python' } },
    nbformat: 4,
  })
  for (const contentType of [
    'application/x-ipynb+json',
    'text/plain',
    'text/html',
    'application/octet-stream',
  ]) {
    assert.deepEqual(await open(t).convert(Buffer.from(notebook), { contentType }), {
      markdown:
        '# Tides\n![Moon]()\n```\nleft open\n```\n\n````python\nprint("```")\n````\n\n```output\n4.1\n5.2\n```\n\n```output\n<Figure>\n```\n\n![picture]()\n\n| Port | Height |\n| --- | --- |\n| Eastport | 4.1 |\n\n```output\nKeyError: x\n```',
      notes: ['Outputs that are pictures, and are left out: 1. Mode "raw" has them in base64.'],
    })
  }
  assert.equal((await open(t).convert(notebook, { mode: 'raw' })).markdown, notebook)
})
