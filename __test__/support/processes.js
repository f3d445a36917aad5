import { execFileSync } from 'node:child_process'

/** The processes whose command line holds this text, which a test makes unique to its own. */
export function processesWith(text) {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], {
    encoding: 'utf8',
  }).split('\n')
  const read = (command, [pid, parent] = command.match(/\d+/g).map(Number)) => ({
    pid,
    parent,
    command,
  })
  return lines.filter((line) => line.includes(text)).map((line) => read(line))
}
