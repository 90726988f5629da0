"""Tables as people lay them out, in text files and workbooks.

`text` and `workbook` each give a `TextSheet`: rows of cells. `scans.read_sheet` then gives every row and column a role:

1. `orientation` looks for an axis down a column. If there is one, `column_roles` says what each column holds, with
   `channels` to tell the samples' spectra from raw counts, and `columns` rewrites the sheet with a row for each scan.
2. `header_row` finds the header, and `header` reads it and, through `axis`, the columns that hold the spectrum.
   `preamble` reads the lines above.
3. `body` passes once over the rows below, keeping all but the spectra.
4. `scans` settles the IDs, through `id_column` and `sections`.
5. `numbers` parses a row's spectrum when it is asked for, through `fast_floats` if it is all plain numbers.
"""
