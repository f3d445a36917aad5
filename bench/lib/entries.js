/** The entries of a manual's page, labelled from its generator's markup by `bench/lookup.json`. */

/**
 * @typedef {object} Rule
 * @property {string} head Selects the heading, term or signature.
 * @property {string} [name] `id`, or a selector within the head. By default, the head's text.
 * @property {string} [anchor] `parent`, `previous`, or a selector within the head.
 * @property {string} [entry] `parent`, `next`, `term`, `heading`, or a selector of an ancestor.
 */
/** @typedef {{ name: string, anchor?: string, head: string, text?: string }} Entry */

/**
 * @param {any} first An element.
 * @param {(sibling: any, taken: any[]) => boolean} belongs
 */
function run(first, belongs) {
  const taken = [first]
  let next = first.nextElementSibling
  for (; next && belongs(next, taken); next = next.nextElementSibling) taken.push(next)
  return taken
}

/** @type {Record<string, (head: any) => any[]>} */
const EXTENTS = {
  parent: (head) => [head.parentElement],
  next: (head) => [head, head.nextElementSibling],
  term: (head) =>
    run(head, (next, taken) => next.tagName === 'DD' || taken.at(-1).tagName === 'DT'),
  heading: (head) => run(head, ({ tagName }) => !/^H\d$/.test(tagName) || tagName > head.tagName),
}

/** @type {(head: any, how?: string) => string | undefined} */
function anchorOf(head, how) {
  /** @type {Record<string, any>} */
  const relatives = {
    self: head,
    parent: head.parentElement,
    previous: head.previousElementSibling,
  }
  const place = how ?? 'self'
  const element = place in relatives ? relatives[place] : head.querySelector(place)
  return element?.getAttribute('id') ?? element?.getAttribute('name') ?? undefined
}

/** As a person would type it: with no number, permalink sign, arguments or arity. */
function nameOf(/** @type {any} */ head, /** @type {string | undefined} */ how) {
  const text = how === 'id' ? head.id : (how ? head.querySelector(how) : head)?.textContent
  return (text ?? '')
    .replace(/\s+/g, ' ')
    .replace(/^[◆\d. ]+ |[¶]/g, '')
    .replace(/(?<=\w) ?\(.*|(?<=\w)[-/]\d+$| \[\d+\/\d+\]/g, '')
    .trim()
}

/**
 * @param {any} document
 * @param {Rule[]} rules
 * @returns {Entry[]}
 */
export function entriesOf(document, rules) {
  const controls = '.srclink, .rightside, a.selflink, .sourceLink, button'
  for (const control of document.querySelectorAll(controls)) control.remove()
  /** @type {(rule: Rule, head: any) => Entry} */
  const label = ({ name, anchor, entry }, head) => {
    const extent = entry && (EXTENTS[entry]?.(head) ?? [head.closest(entry)])
    return {
      name: nameOf(head, name),
      anchor: anchorOf(head, anchor),
      head: head.textContent,
      text: extent ? extent.map((element) => element?.textContent).join(' ') : undefined,
    }
  }
  return rules
    .flatMap((rule) => [...document.querySelectorAll(rule.head)].map((head) => label(rule, head)))
    .filter(({ name }) => name)
}
