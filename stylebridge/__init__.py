"""Your tune as a Bach chorale, your playing with a jazz pianist's touch."""
