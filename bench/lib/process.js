/** What Linux says of a running process. */
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

/**
 * @param {number | undefined} pid
 * @param {string} name A field of its status. Memory is in KiB.
 */
export const statusOf = (pid, name) =>
  Number(
    new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1],
  )

/** @param {number} pid */
export function usageOf(pid) {
  const isSocket = (/** @type {string} */ file) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${file}`).startsWith('socket:')
    } catch {
      // It was closed meanwhile.
      return false
    }
  }
  const files = readdirSync(`/proc/${pid}/fd`)
  return {
    residentMB: Math.round(statusOf(pid, 'VmRSS') * 1.024) / 1000,
    threads: statusOf(pid, 'Threads'),
    files: files.length,
    sockets: files.filter(isSocket).length,
  }
}
