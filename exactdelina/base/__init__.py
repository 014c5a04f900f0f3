"""What every layer needs: errors, argument checks, the budget, files and big fractions."""
