function method = NAME()
% A method for ranklab. Open it with `ranklab --method exec:NAME.m`, then edit and save.
method.summary = 'Finds the leading principal directions by subspace iteration, and whitens them.';
method.params = struct('n_components', 32, 'power', 0.5, 'iterations', 15);
method.ranges.n_components = {2, 256, 'log'};  % for sliders and sweeps
method.ranges.power = {0, 1};
method.variants.unwhitened = struct('power', 0);  % for ablate
method.needs = {};  % of 'labels', 'tags' and 'cameras'; fit finds them in given
method.fit = @fit;
method.transform = @transform;
end

function model = fit(X, params, given)
n = size(X, 1);
model.mean = mean(X, 1);
X = X - model.mean;
total = sum(X(:) .^ 2) / n;
Z = randn(n, params.n_components);
for step = 1:params.iterations
    [W, ~] = qr(X' * Z, 0);
    Z = X * W;
    given.report(total - sum(Z(:) .^ 2) / n);  % a point of the live curve: the variance left out
end
[axes, variances] = eig(Z' * Z / n);
model.W = W * axes ./ (max(diag(variances)', 0) + 1e-4 * total) .^ (params.power / 2);
end

% Numbers are ranked by Euclidean distance. Return logicals for codes, ranked by Hamming distance.
function Y = transform(model, X)
Y = (X - model.mean) * model.W;
end
