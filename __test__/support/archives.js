/** Builds tar archives. `packages.js` builds ZIPs. */

/** A value is a file's content, or `{ target }` for a link. */
export function tar(files) {
  const blocks = Object.entries(files).flatMap(([name, content]) => {
    const body = Buffer.from(content.target ? '' : content)
    const header = Buffer.alloc(512)
    header.write(name)
    header.write(body.length.toString(8).padStart(11, '0'), 124)
    header.write(`        ${content.target ? `2${content.target}` : '0'}`, 148)
    header.write('ustar\x0000', 257)
    const sum = header.reduce((total, byte) => total + byte)
    header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148)
    return [header, body, Buffer.alloc(-body.length & 511)]
  })
  return Buffer.concat([...blocks, Buffer.alloc(1024)])
}
