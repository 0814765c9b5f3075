def tree_is_faster(points, metric, queries, asked, k, built):
    return points.shape[1] <= 8
