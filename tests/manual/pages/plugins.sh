mkdir -p ../boats/skills/moor
printf 'name = "boats"\nversion = "1.0.0"\n' > ../boats/plugin.toml
printf -- '---\nname: moor\ndescription: Moors a boat.\n---\nTie a bowline.\n' > ../boats/skills/moor/SKILL.md
