"""How `init` arrives at its rules. Each module builds on those above it.

vocabulary          what the names of tables and columns suggest
evidence            a sample of each table's rows, and its constraints
people              whose a sampled value is
people_table        which table holds the people, and what identifies one
references          every way in which a row points to another row
person_references   which of those lead to a person, and in what role
tenancy             whether rules name a tenant, and by which column
claims              which reference, if any, makes a row a person's own
workspaces          which organisations are one person's alone
sharing             whether other people's rows hang from it, in the data
parts               the tables that belong to such rows
bystanders          which of those rows may be others', though the sample has none
ownership           which tables go, which stay anonymised, and which are shared
quotes              which texts name a person in others' rows
questions           what none of these could tell, to ask of the user
erasure             what to write over a row that stays
drafting            all of that as rules, in the `sections` of a file
frameworks          what is known of Django, Supabase Auth and the agent frameworks
inferring           runs these, and closes the gaps that the coverage check would find
"""
