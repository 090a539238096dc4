// What the model is told: the guard's tools, and its section of the system prompt.

/** @import { Tool } from './dsh.js' */

/** @param {string} description */
const text = (description) => ({ type: 'string', description });
/** @param {string} description */
const flag = (description) => ({ type: 'boolean', description });
/** @param {string} description */
const count = (description) => ({ type: 'integer', description });

/**
 * @param {string} name
 * @param {string} description
 * @param {Record<string, object>} properties
 * @param {string[]} required
 * @returns {Tool}
 */
const tool = (name, description, properties = {}, required = []) => ({
  name,
  description,
  parameters: { type: 'object', properties, required },
});

const path = text('The file or folder, absolute or relative to the current directory.');

export const TOOLS = [
  tool(
    'safe_delete',
    'Move a file or folder to the trash, where safety_undo can bring it back. Use it instead of rm -r.',
    { path, preview: flag('Only report what would be moved.'), force: flag('Has no effect. Only a person can approve.') },
    ['path'],
  ),
  tool(
    'safety_ask',
    'Ask the user to approve one delete or write before trying it. Returns a line for the user to run in their own terminal.',
    {
      path,
      kind: { type: 'string', enum: ['delete', 'write'], description: 'Defaults to delete.' },
      recursive: flag('The delete covers a folder and all that it holds.'),
      what: text('What you want to do.'),
      why: text('Why the task needs it.'),
      consequence: text('What would be lost or could break.'),
      alternative: text('What you could do instead.'),
    },
    ['path'],
  ),
  tool('safety_trash', 'List the trash, newest first.', { limit: count('Defaults to 50.') }),
  tool('safety_undo', 'Bring back what a trash id holds.', { id: text('A trash id or undo id.') }, ['id']),
  tool('safety_snapshot', "Save a copy of DSH's boot files. Do this before changing a profile or plugin.", {
    label: text('A short name for the snapshot.'),
  }),
  tool(
    'safety_restore',
    "Put DSH's boot files back as they were in a snapshot. The user has to approve it.",
    { id: text('A snapshot id.'), confirm: flag('Must be true.') },
    ['id', 'confirm'],
  ),
  tool('safety_journal', 'Show the latest refusals, approvals, deletes and restores.', { n: count('Defaults to 20.') }),
  tool('safety_check', "Check that DSH's profiles would still boot. Do this after changing one."),
  tool('safety_status', "Show the guard's health, zones, trash, snapshots and open approvals."),
];

export const PROMPT_SECTION = {
  name: 'safety:policy',
  order: 200,
  text: `File safety: dsh-guard works out what each tool call would do to files, and refuses calls that would lose data.
- To remove a folder, use safe_delete. It moves the folder to the trash, and safety_undo brings it back.
- Deleting in the user's home, discarding uncommitted work and changing DSH's own files need the user's approval.
- A refusal says what to do next. If it has a line for the user to run, show them that line unchanged and wait. Once they have approved, repeat exactly the same call. An approval works once and soon expires.
- You cannot approve anything yourself. Never try another command, language or script to get around a refusal.
- When a result names an undo id, the files were saved first; safety_undo with that id restores them.
- Call safety_snapshot before changing a DSH profile or plugin, and safety_check afterwards.`,
};
