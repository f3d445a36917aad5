/** An MCP server on standard input and output, whose one tool makes a file. */
import { writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'files', version: '1' },
  }),
  'tools/list': () => ({
    tools: [
      {
        name: 'make',
        description: 'Makes a file',
        inputSchema: { type: 'object', properties: { name: { type: 'string' } } },
      },
    ],
  }),
  'tools/call'({ arguments: { name } }) {
    writeFileSync(`${process.argv[2]}/${name}`, '')
    return { content: [{ type: 'text', text: 'Made' }] }
  },
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method]?.(params) ?? {} }))
}
