//! The algalc and algal commands.
